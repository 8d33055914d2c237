package checks;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** The classes that a shell process would find on one API level: its own, Android's and Java's. */
final class Framework {
    final int level;
    private final ZipFile jar;
    private final Map<String, ClassNode> classes;

    Framework(int level, ZipFile jar, Map<String, ClassNode> own) {
        this.level = level;
        this.jar = jar;
        classes = new HashMap<>(own);
    }

    /** Null if there is no such class. */
    ClassNode find(String name) {
        return classes.computeIfAbsent(name, this::read);
    }

    /** The class, then all that it extends and implements. */
    List<ClassNode> lineage(String name) {
        List<ClassNode> lineage = new ArrayList<>();
        ClassNode type = name == null ? null : find(name);
        if (type != null) {
            lineage.add(type);
            lineage.addAll(lineage(type.superName));
            type.interfaces.forEach(parent -> lineage.addAll(lineage(parent)));
        }
        return lineage;
    }

    /** {@code signature} is a name and a descriptor, which may stop short of the return type. */
    Stream<MethodNode> methods(String owner, String signature) {
        return lineage(owner).stream()
                .limit(signature.startsWith("<init>") ? 1 : Long.MAX_VALUE)
                .flatMap(type -> type.methods.stream())
                .filter(method -> (method.name + method.desc).startsWith(signature));
    }

    Optional<FieldNode> field(String owner, String name) {
        return lineage(owner).stream()
                .flatMap(type -> type.fields.stream())
                .filter(field -> field.name.equals(name))
                .findFirst();
    }

    private ClassNode read(String name) {
        String file = name + ".class";
        ZipEntry entry = jar.getEntry(file);
        // Not the class path, which has the framework that the app is compiled against.
        try (InputStream in = entry == null
                ? ClassLoader.getPlatformClassLoader().getResourceAsStream(file) : jar.getInputStream(entry)) {
            if (in == null) {
                return null;
            }
            ClassNode type = new ClassNode();
            new ClassReader(in).accept(type, ClassReader.SKIP_CODE);
            return type;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
